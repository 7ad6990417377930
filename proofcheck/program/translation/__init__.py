"""From forms to the kernel's terms and to core records, and from terms back to expressions."""
