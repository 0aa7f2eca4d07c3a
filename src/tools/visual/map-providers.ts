import { OSM_ATTRIBUTION } from '../../engines/geo/settings.js';
import { type MapBlock, type Marker, OSM_TILES } from '../../engines/visual/blocks.js';

interface Provider extends Pick<MapBlock, 'tile_url' | 'attribution' | 'subdomains'> {
  link(center: Marker, zoom: number, markers: readonly Marker[]): string;
}

const MAX_LINKED_MARKERS = 20;

const osmLink: Provider['link'] = ({ lat, lon }, zoom, markers) => {
  const [pin = { lat, lon }] = markers;
  return `https://www.openstreetmap.org/?mlat=${pin.lat}&mlon=${pin.lon}#map=${zoom}/${lat}/${lon}`;
};

/** The tiles of Google, Yandex and 2GIS are not published interfaces. The last two write longitude first. */
export const PROVIDERS = {
  osm: { tile_url: OSM_TILES, attribution: OSM_ATTRIBUTION, link: osmLink },
  google: {
    tile_url: 'https://mt{s}.google.com/vt/lyrs=m&x={x}&y={y}&z={z}',
    subdomains: '0123',
    attribution: '© Google',
    link: (center, _zoom, [pin = center]) => `https://www.google.com/maps/search/?api=1&query=${pin.lat},${pin.lon}`,
  },
  yandex: {
    // Without `projection`, Yandex draws on an ellipsoid, and markers land kilometres off.
    tile_url:
      'https://core-renderer-tiles.maps.yandex.net/tiles?l=map&x={x}&y={y}&z={z}&scale=1&lang=ru_RU&projection=web_mercator',
    attribution: '© Яндекс',
    link({ lat, lon }, zoom, markers) {
      const pins = markers.slice(0, MAX_LINKED_MARKERS).map((pin) => `${pin.lon},${pin.lat}`);
      return `https://yandex.ru/maps/?ll=${lon},${lat}&pt=${pins.join('~')}&z=${Math.max(zoom, 1)}`;
    },
  },
  '2gis': {
    tile_url: 'https://tile{s}.maps.2gis.com/tiles?x={x}&y={y}&z={z}',
    subdomains: '0123',
    attribution: '© 2GIS',
    link: (center, _zoom, [pin = center]) => `https://2gis.ru/geo/${pin.lon},${pin.lat}`,
  },
  custom: { link: osmLink },
} satisfies Record<string, Provider>;

export const providerOf = (name: keyof typeof PROVIDERS): Provider => PROVIDERS[name];
