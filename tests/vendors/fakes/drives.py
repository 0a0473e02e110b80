"""OneDrive and SharePoint on Graph, as far as Teams keeps files there. The orders are `teams`':

    keep {name, text, channel?, by?}   the URL of a file that no message links to
    stored                             {url, text, readers, widely} of each file

The setting `downloads` is the origin of their URLs. Without `shares_with_guests`, an invitation
that names a guest is refused.
"""

import re
from base64 import urlsafe_b64decode

from fakes import graph
from fakes.teams.model import Teams
from web import Routes, reply

routes, unauthorized = Routes("/v1.0/"), graph.unauthorized
READ, WRITE = ("Files.Read.All", "Files.ReadWrite.All"), ("Files.ReadWrite.All",)


def enter(request, scopes):
    graph.require_scope(request, *scopes, code="accessDenied")
    return Teams.of(request)


def missing():
    graph.refuse(404, "itemNotFound", "The resource could not be found.")


def show_folder(folder):
    parent = {"driveId": folder.drive}
    return {"id": folder.id, "webUrl": folder.url, "folder": {}, "parentReference": parent}


def show(space, stored):
    """The `webUrl` of a file opens a viewer, and is not its path."""
    file, author = stored.file, {"user": {"id": stored.file.by.id}}
    return {
        "@microsoft.graph.downloadUrl": f"{space.settings['downloads']}/_layouts/15/download.aspx"
        f"?UniqueId={file.id}&tempauth=granted",
        "id": f"I{file.id}",
        "name": file.name,
        "eTag": f'"{{{file.id.upper()}}},1"',
        "size": len(file.data),
        "webUrl": f"{stored.folder.url}/Doc.aspx?sourcedoc={file.id}",
        "file": {"mimeType": file.type},
        "createdBy": author,
        "lastModifiedBy": author,
        "parentReference": {"driveId": stored.folder.drive, "id": stored.folder.id},
    }


def find_folder(space, me, drive, key):
    """With the channel whose folder it is."""
    channels = (one for one in space.joined(me) if one.is_channel)
    folders = [(space.folder(one), one) for one in channels] + [(space.folder(owner=me), None)]
    return (
        next((one for one in folders if (one[0].drive, one[0].id) == (drive, key)), None)
        or missing()
    )


@routes("GET", "shares/u!{token}/driveItem")
def shared(request, token):
    space, me = enter(request, READ)
    assert re.fullmatch(r"[\w-]+", token), "the token is not in unpadded base64url"
    stored = space.at(urlsafe_b64decode(token + "==").decode()) or missing()
    if me is not stored.file.by and me not in stored.readers:
        graph.refuse(403, "accessDenied", "Access denied")
    return show(space, stored)


@routes("GET", "teams/{team}/channels/{key}/filesFolder")
def files_folder(request, team, key):
    space, me = enter(request, READ)
    return show_folder(space.folder((team == space.team and space.visible(me, key)) or missing()))


@routes("GET", "drives/{drive}/items/{key}")
def folder(request, drive, key):
    return show_folder(find_folder(*enter(request, READ), drive, key)[0])


@routes("PUT", "me/drive/root:/Microsoft%20Teams%20Chat%20Files/{name}:/content")
@routes("PUT", "drives/{drive}/items/{key}:/{name}:/content")
def upload(request, name, drive=None, key=None):
    space, me = enter(request, WRITE)
    into, channel = find_folder(space, me, drive, key) if drive else (space.folder(owner=me), None)
    if re.search(r'["*:<>?/\\|]|^ | $', name):
        graph.refuse(400, "invalidRequest", "The provided name cannot contain illegal characters.")
    if request.param("@microsoft.graph.conflictBehavior", "replace") == "replace":
        others = space.stored.items()
        space.stored = {k: v for k, v in others if (v.folder, v.file.name) != (into, name)}
    file = space.store(me, name, request.body)
    return reply(show(space, space.keep(file, into, channel.members if channel else ())), 201)


@routes("POST", "drives/{drive}/items/I{key}/invite")
def invite(request, drive, key):
    (space, _), sent = enter(request, WRITE), request.json()
    stored, results = space.stored.get(key) or missing(), []
    assert stored.folder.drive == drive
    if not sent["recipients"] or not (sent["requireSignIn"] or sent["sendInvitation"]):
        graph.refuse(400, "invalidRequest", "The request is malformed or incorrect.")
    stored.is_shared_widely |= sent["sendInvitation"] or sent["roles"] != ["read"]
    for recipient in sent["recipients"]:
        named = recipient.get("email") or recipient["objectId"]
        person = next(one for one in space.people.values() if named in (one.email, one.id))
        if person.kind == "guest" and not space.settings["shares_with_guests"]:
            graph.refuse(403, "sharingFailed", "The organization does not allow sharing with them.")
        stored.readers.add(person)
        results.append({"id": person.id, "roles": sent["roles"]})
    return {"value": results}
