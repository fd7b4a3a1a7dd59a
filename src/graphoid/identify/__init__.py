"""Which colored graphs give the same model: certificates, classes and the census."""
