DATE_FORMAT = "j M Y"
DATETIME_FORMAT = "j M Y, H:i T"  # with the zone, since it is UTC until the browser has reported its own
