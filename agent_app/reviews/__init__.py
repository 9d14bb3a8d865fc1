"""Review summaries, for the gateway and for the chat's review tools."""
