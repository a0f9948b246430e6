"""What all readers share: the contract, unwrapping, validation and tables of text."""
