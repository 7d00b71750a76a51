"""Reading English and Chinese: a cheap pass chooses sentences, an encoder reads them, a verifier checks."""
