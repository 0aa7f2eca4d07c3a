import 'leaflet/dist/leaflet.css';
import { map as createMap, divIcon, marker, tileLayer } from 'leaflet';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type MapBlock, OSM_TILES, webLink } from '../blocks.js';
import { fittingZoom, lonNear, PIN_PATH } from '../mercator.js';

const MAX_ALWAYS_LABELLED = 8;

const pin = divIcon({
  className: 'pin',
  html: `<svg viewBox="-12 -31 24 32" width="24" height="32"><path d="${PIN_PATH}"/><circle cy="-19" r="3.5"/></svg>`,
  iconSize: [24, 32],
  iconAnchor: [12, 31],
});

/** Leaflet takes a string as HTML. */
const asText = (text: string): HTMLElement => Object.assign(document.createElement('span'), { textContent: text });

export function MapView({ block }: { block: MapBlock }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [lacksTiles, setLacksTiles] = useState(false);
  useLayoutEffect(() => {
    if (!element.current) return;
    const { center, markers, tile_url = OSM_TILES, subdomains = 'abc' } = block;
    const zoom = block.zoom ?? fittingZoom(block, element.current.clientWidth, element.current.clientHeight);
    const map = createMap(element.current, { scrollWheelZoom: false }).setView([center.lat, center.lon], zoom);
    map.attributionControl.setPrefix(false);
    const attribution = asText(block.attribution ?? (block.tile_url ? '' : '© OpenStreetMap contributors')).innerHTML;
    // OpenStreetMap's servers refuse a page that sends no referrer.
    tileLayer(tile_url, { subdomains, attribution, maxZoom: 19, referrerPolicy: 'origin' })
      .on('loading', () => setLacksTiles(false))
      .on('tileerror', () => setLacksTiles(true))
      .addTo(map);
    for (const { lat, lon, label } of markers) {
      const shown = marker([lat, lonNear(lon, center.lon)], { icon: pin, title: label ?? `${lat}, ${lon}` }).addTo(map);
      if (label)
        shown.bindTooltip(asText(label), { direction: 'bottom', permanent: markers.length <= MAX_ALWAYS_LABELLED });
    }
    const sizes = new ResizeObserver(() => map.invalidateSize());
    sizes.observe(element.current);
    return () => {
      sizes.disconnect();
      map.remove();
    };
  }, [block]);
  return (
    <>
      <div ref={element} class="map" />
      <p class="footnote">
        {webLink(block.link) && (
          <a href={block.link} target="_blank" rel="noreferrer">
            Open in maps
          </a>
        )}
        {lacksTiles && <span>The map tiles could not all be loaded.</span>}
      </p>
    </>
  );
}
