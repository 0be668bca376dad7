"""The run store, which is the record, and its copy in Phoenix."""
