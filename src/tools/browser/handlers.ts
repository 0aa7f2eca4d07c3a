// Everything that needs the browser's driver, loaded at the first call.
export { back, click, hover, navigate, press, scroll, type } from './actions.js';
export { evaluate, getHtml, getText, notify } from './content.js';
export { diagnostics, stats } from './inspect.js';
export { look, screenshot } from './pictures.js';
export { snapshot } from './snapshot.js';
export { tabs } from './tabs.js';
export { waitFor, waitForHuman, waitForNavigation } from './waits.js';
