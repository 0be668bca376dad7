"""Documents of one kind, such as invoices or leases: finding them all, and making a table of them."""
