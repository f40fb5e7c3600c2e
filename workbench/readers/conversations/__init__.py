"""Readers of transcripts, subtitles and chat exports."""
