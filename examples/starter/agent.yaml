name: starter
instructions: Look planets up with find_planet, and keep the user's notes with add_note.
tool_files: [tools/*.yaml]
