"""One turn of a conversation: from words to a query, a call and a checked answer."""
