"""What all readers share: the contract, unwrapping, validation, and telling formats apart."""
