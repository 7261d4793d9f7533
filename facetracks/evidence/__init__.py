"""What the picture and the texts say about who a track is."""
