"""Mail: wording a message, and sending it by SMTP."""
