"""A browser without a screen: it keeps cookies, reads pages, and sends their forms."""

import time
from html.parser import HTMLParser

import httpx2

from sync_hermes.api.access import ADD_MEMBER
from sync_hermes.api.captures import GET_CAPTURE
from sync_hermes.api.sign_ins import CREATE_LOGIN_LINK
from tests.support.site import TLS


class Document(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.status, self.html = response.status_code, response.text
        self.elements, self._texts = [], []
        self.feed(self.html)
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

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
        self.http = site.closing(httpx2.Client(base_url=site.url, timeout=60, verify=TLS))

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
        """Gives the page that the person then sees."""
        data = {"_token": self.token, "_action": action, **fields}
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
