"""Microsoft Graph: calls by the Python SDK's URL templates, bodies by the TypeScript types."""

import re
from urllib.parse import unquote

from contracts.schema import Broken, Schemas, is_json, load, named, need

ERROR = named({"error!": {"code!": "string", "message!": "string", "innerError": "any"}})
CONTINUATIONS = {"$skiptoken", "$deltatoken"}
# Documented for uploads, and unknown to the SDK.
ANNOTATIONS = {"@microsoft.graph.conflictbehavior"}
BYTES = {"options": [], "request": None, "response": {}}
# Documented ways to write a path, and the one that the SDK knows.
SPELLINGS = [
    (r"\('([^']*)'\)", r"/\1"),
    (r"\(\)|microsoft\.graph\.", ""),
    (r"^me/drive/", "drives/id/"),
    (r"^me\b", "users/me"),
    (r"/(root|special/\w+|items/[^/:]+):/[^:]*:?", "/items/id"),
    (r"/(calendar|calendars/[^/]+|mailfolders/[^/]+)(/(events|messages)/[^/]+/)", r"\2"),
    (r"/calendars/[^/]+/calendarview/delta", "/calendarview/delta"),
]


class Types(Schemas):
    def resolve(self, schema):
        need(schema.get("$ref", "Entity") in self.definitions, f"the type {schema} is unknown")
        return super().resolve(schema)

    def derived(self, name):
        name = name.rpartition(".")[2]
        return self.resolve({"$ref": name[0].upper() + name[1:]})

    def check_object(self, value, schema, at):
        if at.endswith(".hits[].resource"):
            # The documents give a hit a mail's sender and link, which the types do not have.
            value = {k: v for k, v in value.items() if k not in ("from", "webLink")}
        if "@odata.type" in value:
            base, schema = schema, self.derived(value["@odata.type"])
            inherits = base["properties"].keys() <= schema["properties"].keys()
            need(inherits, f"{at}: {value['@odata.type']} does not belong here")
        super().check_object({k: v for k, v in value.items() if "@" not in k}, schema, at)

    def element(self, schema):
        """The type itself, without null and without the list around it."""
        schema = next(one for one in self.choices(schema) if one.get("type") != "null")
        return self.element(schema["items"]) if "items" in schema else schema

    def check_path(self, path, schema):
        for step in path.strip().split("/"):
            if "." in step:
                schema = self.derived(step)
            elif step != "*":
                known = {k.lower(): v for k, v in self.element(schema)["properties"].items()}
                need(step.lower() in known, f"the property {path} is unknown")
                schema = known[step.lower()]


TYPES, CALLS = Types(load("graph")), load("graph-calls")


def find(request):
    path = request.path.removeprefix("/v1.0/").lower()
    # An id may hold an escaped slash.
    path = unquote(path.replace("%2f", "_"))
    for spelling, known in SPELLINGS:
        path = re.sub(spelling, known, path)
    if request.method == "GET" and re.search(r"/attachments/[^/]+/\$value$", path):
        return BYTES
    node = CALLS
    for segment in path.split("/"):
        node = node.get(segment) or (segment and node.get("*")) or {}
    if request.method not in node:
        raise Broken(f"the contract has no {request.method} {request.path}")
    return node[request.method]


def check_options(request, call):
    for name, values in request.query.items():
        known = {*call["options"], *CONTINUATIONS, *ANNOTATIONS}
        need(name.lower() in known, f"the option {name} is unknown")
        need(len(values) == 1, f"{name} is repeated")
        need(name not in ("$top", "$skip") or values[0].isdigit(), f"{name} is no number")
    answer = call["response"] or {}
    item = answer.get("properties", {}).get("value", answer)
    for option in ("$select", "$orderby", "$expand"):
        text, found = re.sub(r"'[^']*'", "", request.param(option, "")), True
        while found:
            text, found = re.subn(r"\([^()]*\)", "", text)
        for clause in filter(None, text.split(",")):
            TYPES.check_path(clause.split()[0], item)


def check_request(request):
    call = find(request)
    check_options(request, call)
    if not request.body or call["request"] == {}:
        return
    if request.headers.get("content-type", "").startswith("text/plain"):
        takes_mime = r"/(messages|sendMail|(create)?(reply|replyAll|forward))$"
        need(re.search(takes_mime, request.path, re.IGNORECASE), "this call takes no MIME")
        need(re.fullmatch(rb"[A-Za-z0-9+/=\r\n]+", request.body), "MIME must be in base64")
        return
    need(is_json(request), "the body is not marked as JSON")
    body, schema = request.json(), call["request"] or named({})
    if "properties" in schema:
        # The SDK capitalises the parameters of some actions, and the documents do not.
        spelled = {name.lower(): name for name in schema["properties"]}
        body = {spelled.get(name.lower(), name): value for name, value in body.items()}
    TYPES.check(body, schema, "request")


def check_response(request, response):
    if response.status >= 400:
        TYPES.check(response.json(), ERROR, "error")
    elif response.status < 300 and response.body:
        schema = find(request)["response"]
        need(schema is not None, "this call answers without a body")
        if schema:
            TYPES.check(response.json(), schema, "response")
