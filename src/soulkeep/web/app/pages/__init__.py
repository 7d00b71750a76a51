"""Each module is one part of the app, whose handlers add their routes with `get` and `post`."""
