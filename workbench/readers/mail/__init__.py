"""Readers of Internet mail and Outlook messages."""
