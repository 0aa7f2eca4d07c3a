kind: site_tool
name: find_planet
description: Facts about a planet of the Solar System.
parameters:
  type: object
  properties:
    name: { type: string, enum: [Mercury, Venus, Earth, Mars, Jupiter, Saturn, Uranus, Neptune] }
  required: [name]
source: { type: file_json, file: ../data/planets.json }
extract:
  radius_km: "/{{ name }}/radius_km"
  year_in_earth_days: "/{{ name }}/year_days"
