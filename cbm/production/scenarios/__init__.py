"""Changes that an engineer makes to a forecast: pressure plans, new wells and edits. Each is a pipeline step."""
