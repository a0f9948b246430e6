"""What the commands besides the audit do: diff, doctor, impact, init, inspect and the dry run. They print nothing."""
