"""The WebSocket transport for the recognition and enrolment sessions."""
