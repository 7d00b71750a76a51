"""What the readers of one Google Takeout share."""

COMPANIONS = ("archive_browser.html", "My Activity", "Gemini Apps", "Google Chat", "Groups")
