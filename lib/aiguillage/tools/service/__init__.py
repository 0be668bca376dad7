"""One call to a declared web service: the request, the reply, and the dated value made of it."""
