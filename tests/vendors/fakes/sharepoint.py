"""The origin from which the files of `fakes.drives` are downloaded."""

from fakes.teams.model import Teams
from web import Response, Routes

routes = Routes()


@routes("GET", "/_layouts/15/download.aspx")
def download(request):
    assert "authorization" not in request.headers, "the URL is its own permission"
    file = request.world.state(Teams).files[request.param("UniqueId")]
    return Response(200, file.data, {"content-type": "application/octet-stream"})
