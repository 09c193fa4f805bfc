"""The application: settings, processes, accounts and jobs."""

__version__ = "0.1.0"
