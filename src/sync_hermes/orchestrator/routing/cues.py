"""Families of words that point to one skill. The classifier learns how far each is to be believed.

They carry a word that no example holds to the skill of its relatives.
"""

from sync_hermes.orchestrator.routing.wording import pattern

_FAMILIES = (
    r"prof[il]{2}e",
    r"my (?:\w+[ -]){0,2}(?:style|values|priorities|tendenc|habits|signals|biases|instincts"
    r"|patterns|leanings|traits|reasoning|principles)|(?:kind|sort|type) of (?:person|deci)",
    r"I (?:\w+ )?(?:tends?|usually|typically|generally|normally|leans?|weighs?|values?|cares?"
    r"|prioriti|favou?rs?|approach)|am I\b|about (?:me|myself)\b",
    r"(?:up)?lift\b|predict|accura|forecast|baseline|guess|anticipat|hit rate|log.?loss|shadow",
    r"without|improv|better than|(?:actually|really) (?:help|work)|any (?:good|difference)"
    r"|worth|paying off|add(?:s|ing)? value|generic|personali[sz]",
    r"al+ig?n|agrees? (?:\w+ )?with|agreement|similar|alike|like-?minded|wavelength|in sync"
    r"|same (?:way|page|side)|like (?:me|I do|mine)|all(?:y|ies)\b|closest to|overlap",
    r"pairs?\b|pairwise|(?:which|what) two|duo|each other|one another|with whom|opposite"
    r"|who\w* (?:\w+ ){0,4}(?:disagree|differ|diverge|clash|agree)",
    r"influen|persua|convinc|sway|chang\w+ (?:\S+ ){0,2}minds?|cit(?:ed|ation)|clout|domina",
    r"equit|(?:un)?heard|ignored|overlooked|listen|sidelined|drowned|quiet|loud|marginali"
    r"|airtime|share of voice|fair say|steamroll",
    r"fault.?line|split|divi[ds]|polari[sz]|contentious|controvers|contested|fractur|rifts?\b",
    r"camps?\b|faction|blocs?\b|clique|friction|tension|conflict|argu(?:e|ing)|fight"
    r"|common ground|disagreements|(?:we|team) (?:\w+ )?disagree|at odds|flashpoint",
    r"weigh in|consult|loop(?:ed)? in|input|feedback|perspective|second opinion|in the room"
    r"|stakeholder|relevant (?:voice|people)|sounding board|expert|advice from",
    r"(?:should|to|can|could) (?:I |we |they |be )?(?:ask|talk|speak|invit|involv|includ|hear|ping"
    r"|bring|check with|reach out|run (?:\w+ ){1,4}(?:by|past))",
    r"del[ei]gat|prox(?:y|ies)|(?:en)?trust|deput|stand.?in\b|defer|hand\w* (?:\w+ ){0,3}(?:off"
    r"|over|to)\b|offload|take over|cover for|fill in",
    r"in my (?:place|absence|stead)|on my behalf|(?:decide|vote|call|choose)s? for me|away\b"
    r"|vacation|holiday|on leave|out of (?:the )?office|ooo\b|sabbatical|pto\b",
    r"(?:did|have|had) (?:we|the team)|decided|agreed|concluded|settled|landed|chose\b|picked"
    r"|approved|resolved|end(?:ed)? up",
    r"history|decision log|(?:past|previous|recent|earlier|prior|last|latest) (?:\w+ )?decisions?"
    r"|(?:which|what|any|list|all) (?:\w+ )?decisions|precedent",
    r"transcript|fathom|recording|minutes|meeting notes|captur|ingest|extract|attached",
    r"(?:tag|mark|label|rate|flag|record|log|set)\b.{0,80}\b(?:good|bad|mixed|too early|success"
    r"|failure|outcome)",
    r"decision #?\d|outcome|turn(?:ed|s)? out|work(?:ed)? out|pan(?:ned)? out|backfired",
    r"^(?:send|e-?mail|message|book|schedule|delete|remove|erase|vote|cast|write|draft|create"
    r"|translate|order|approve|invite|post|assign|cancel|delegate|remind me to|set up)\b",
    r"(?:who|whose|anyone|someone|which)\b.{0,50}\b(?:mine|(?:with|to|from|like|as) me|as I do)\b"
    r"|who am I|and I\b",
    r"(?:team|group|we|us|our|colleagues?|teammates?|members?)\b",
    r"overview|brief|prep(?:are)?\b|big picture|rundown|should I know|dynamics",
    r"^(?:who|whom|whose|to whom|which (?:colleague|teammate|people|member|person))",
)
CUES = tuple(pattern(rf"\b(?:{family})") for family in _FAMILIES)
