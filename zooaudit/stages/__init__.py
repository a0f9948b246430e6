"""The stages of an audit, as plain functions that need no Prefect."""
