"""Who is in these photos and videos: the search, and the forms that its answer takes."""
