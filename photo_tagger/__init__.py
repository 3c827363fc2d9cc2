"""Photo Tagger: tags people and pets in personal photos, by face and by clothes."""
