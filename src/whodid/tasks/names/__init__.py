"""Each participant's fullest name in its document: "she" as "Ana Ruiz", "it" as "the bridge"."""
