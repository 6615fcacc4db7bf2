"""Watches: texts that people look out for, whatever their topics."""
