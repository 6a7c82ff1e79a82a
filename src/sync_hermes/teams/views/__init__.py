"""Team views: alignment and its map, fault lines, voice equity, relevant voices and trust."""
