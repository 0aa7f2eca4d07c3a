# The one tool here that needs the network.
kind: rest_tool
name: get_repository
description: A public GitHub repository's description and stars.
parameters:
  type: object
  properties:
    owner: { type: string }
    repo: { type: string }
  required: [owner, repo]
fetch:
  url: "https://api.github.com/repos/{{ owner }}/{{ repo }}"
extract:
  description: /description
  stars: /stargazers_count
