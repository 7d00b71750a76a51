"""The files in the home through which hooks work without opening the store."""

CHECKS_FILE = "checks.json"
STOPS_FILE = "stops.log"
GREETINGS_FILE = "greetings.json"
