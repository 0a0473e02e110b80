"""Which fake answers where, and which contract both sides are held to."""

GOOGLE, GRAPH = "google", "graph"
OUTLOOK = ["outlook.cloud.microsoft", "outlook.office.com", "outlook.live.com"]
OUTLOOK_PAGES = r"/(mail/|auth|favicon|owa/startupdata)"
AROUND_OUTLOOK = ["id.example.org", "factor.example.net", "third.example.com"]

# Host, path, the module in `fakes`, the module in `contracts`. The first that fits is taken.
SERVICES = [
    *((host, OUTLOOK_PAGES, "owa_sign_in", None) for host in OUTLOOK),
    *((host, "/owa/", "owa", None) for host in OUTLOOK),
    *((host, "", "owa_sign_in", None) for host in AROUND_OUTLOOK),
    ("accounts.google.com", "", "oauth", None),
    ("oauth2.googleapis.com", "", "oauth", None),
    ("login.microsoftonline.com", "", "oauth", None),
    ("app.todoist.com", "/oauth/", "oauth", None),
    ("todoist.com", "/oauth/", "oauth", None),
    ("api.todoist.com", "/oauth/", "oauth", None),
    ("ticktick.com", "/oauth/", "oauth", None),
    ("gmail.googleapis.com", "/batch/", "google_batch", None),
    ("www.googleapis.com", "/batch/", "google_batch", None),
    ("tasks.googleapis.com", "/batch", "google_batch", None),
    ("gmail.googleapis.com", "", "gmail", GOOGLE),
    ("www.googleapis.com", "/calendar/", "google_calendar", GOOGLE),
    ("tasks.googleapis.com", "", "google_tasks", GOOGLE),
    ("people.googleapis.com", "", "google_people", GOOGLE),
    ("graph.microsoft.com", r"/v1.0/\$batch", "graph_batch", None),
    (
        "graph.microsoft.com",
        r"/v1.0/me/(messages|mailFolders|sendMail|outlook)",
        "graph_mail",
        GRAPH,
    ),
    ("graph.microsoft.com", r"/v1.0/me/(calendar|events)", "graph_calendar", GRAPH),
    ("graph.microsoft.com", r"/v1.0/me/(contact|people)", "graph_contacts", GRAPH),
    ("graph.microsoft.com", r"/v1.0/me/todo", "graph_todo", GRAPH),
    ("graph.microsoft.com", r"/v1.0/me$", "graph_me", GRAPH),
    ("graph.microsoft.com", r"/v1.0/(me/drive|drives|shares|.*/filesFolder)", "drives", GRAPH),
    ("graph.microsoft.com", "", "teams", GRAPH),
    ("example.sharepoint.com", "", "sharepoint", None),
    ("outlook.office.com", "", "graph_upload", None),
    ("api.todoist.com", "", "todoist", "todoist"),
    ("ai.todoist.net", "", "todoist_mcp", None),
    ("api.ticktick.com", "", "ticktick", None),
    ("slack.com", "", "slack", "slack"),
    ("files.slack.com", "", "slack_files", None),
    ("chat.example.org", "", "mattermost", "mattermost"),
]
