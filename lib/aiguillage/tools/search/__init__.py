"""Clients for the search services. Each gives a Page of results in one shape."""
