"""Push notifications. The service sends them, since an orchestrator alone may read nothing."""
