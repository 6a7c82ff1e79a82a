"""A browser without a screen: it keeps cookies, reads pages, and sends their forms."""

import time
from html.parser import HTMLParser

import httpx2

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.captures import GET_CAPTURE
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK


class ShownForm:
    def __init__(self, attributes):
        self.attributes, self.actions, self.hidden = attributes, [], {}


class Document(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.status, self.html = response.status_code, response.text
        self.elements, self._texts = [], []
        self.forms = []  # Those that post.
        self._form = None
        self.feed(self.html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, attributes := dict(attrs)))
        if tag == "form" and attributes.get("method") == "post":
            self._form = ShownForm(attributes)
            self.forms.append(self._form)
        elif self._form and "name" in attributes:
            name, value = attributes["name"], attributes.get("value")
            if name == "_action":
                self._form.actions.append(value)
            elif attributes.get("type") == "hidden":
                self._form.hidden[name] = value

    def handle_endtag(self, tag):
        if tag == "form":
            self._form = None

    def form(self, action, **fields):
        """The one for that action whose hidden fields have most in common with these, if any."""

        def shared(form):
            return sum(form.hidden.get(name) == str(value) for name, value in fields.items())

        return max((one for one in self.forms if action in one.actions), key=shared, default=None)

    def handle_data(self, data):
        self._texts.append(data)

    def values(self, name):
        named = (attrs for _, attrs in self.elements if attrs.get("name") == name)
        return [attrs["value"] for attrs in named if "value" in attrs]

    def links(self):
        return [attrs["href"] for tag, attrs in self.elements if tag == "a"]


def link_for(site, person, **arguments):
    return site.operator.call(CREATE_LOGIN_LINK, person=person, url=site.url, **arguments).url


class Visitor:
    def __init__(self, site):
        self.http = site.closing(httpx2.Client(base_url=site.url, timeout=60))

    @classmethod
    def signed_in(cls, site, person, role=None, team=None):
        if team:
            site.operator.call(ADD_MEMBER, team=team, person=person, role=role)
        visitor = cls(site)
        assert visitor.http.post(link_for(site, person)).status_code == 303
        return visitor

    @property
    def is_signed_in(self):
        return self.http.get("/teams").status_code == 200

    @property
    def token(self):
        return self.open("/teams").values("_token")[0]

    def open(self, path, status=200):
        page = Document(self.http.get(path))
        assert page.status == status, (path, page.text)
        return page

    def send(self, path, action, /, status=200, files=None, **fields):
        """From the page as it is now. Gives the page that the person then sees."""
        form = Document(self.http.get(path)).form(action, **fields)
        data = {**(form.hidden if form else {"_token": self.token}), "_action": action, **fields}
        return self._post(path, data, files, status)

    def send_from(self, page, action, /, status=200, **fields):
        """From a page that was opened earlier."""
        form = page.form(action, **fields)
        data = {**form.hidden, "_action": action, **fields}
        return self._post(form.attributes["action"], data, None, status)

    def _post(self, path, data, files, status):
        page = Document(self.http.post(path, data=data, files=files, follow_redirects=True))
        assert page.status == status, page.text
        return page

    def everywhere(self):
        """Each page that links lead to, by its address."""
        pages, waiting = {}, ["/"]
        while waiting:
            path = waiting.pop()
            if path not in pages and "/export" not in path and "before=" not in path:
                pages[path] = self.open(path)
                links = (link.partition("#")[0] for link in pages[path].links())
                waiting += [link for link in links if link.startswith("/") and "/api/" not in link]
        return pages


def wait_for_capture(site, team, capture_id):
    """The server's own job does the work."""
    assert site.url
    until = time.monotonic() + 60
    while not site.operator.call(GET_CAPTURE, team=team, id=capture_id).has_ended:
        assert time.monotonic() < until, "the capture did not end"
        time.sleep(0.05)
