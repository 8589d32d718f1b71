"""Guards stop a known mistake before it runs. Hooks import these modules: standard library only."""

CONSENT_FILE = "guards.json"  # in a project's private folder, and in the home folder
STOPS_FOLDER = "stops"  # in a project's private folder
HOME_SUFFIX = "@home"  # after a global lesson's id, which a project's lesson may have too
