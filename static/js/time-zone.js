// Tells the server the reader's time zone, so that pages show times by their clock.

document.cookie = `zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; samesite=lax`;
