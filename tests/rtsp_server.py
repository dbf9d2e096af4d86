"""GStreamer's RTSP server, playing an H.264 file to each client: `rtsp_server.py FILE PORT USER PASSWORD`.

Debian's own Python runs it, which has the bindings. It prints the time at which each playing starts.
"""

import sys
import time

import gi

gi.require_versions({"Gst": "1.0", "GstRtsp": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtsp, GstRtspServer  # noqa: E402

file, port, user, password = sys.argv[1:]
Gst.init(None)

factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    f'filesrc location="{file}" ! qtdemux ! h264parse ! rtph264pay name=pay0 config-interval=-1'
)
rights = GstRtspServer.RTSPPermissions()
for right in ("media.factory.access", "media.factory.construct"):
    rights.add_permission_for_role("viewer", right, True)
factory.set_permissions(rights)

token, auth = GstRtspServer.RTSPToken(), GstRtspServer.RTSPAuth()
token.set_string("media.factory.role", "viewer")
auth.set_supported_methods(GstRtsp.RTSPAuthMethod.DIGEST)
auth.add_digest(user, password, token)

server = GstRtspServer.RTSPServer(address="127.0.0.1", service=port)
server.set_auth(auth)
server.get_mount_points().add_factory("/live", factory)
server.connect(
    "client-connected",
    lambda _, client: client.connect("play-request", lambda *_: print("playing", time.time(), flush=True)),
)
server.attach(None)
GLib.MainLoop().run()
