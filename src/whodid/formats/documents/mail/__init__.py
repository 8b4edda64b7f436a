"""Mail: single messages (.eml) and mailboxes (mbox)."""
