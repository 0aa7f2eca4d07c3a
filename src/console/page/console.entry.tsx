import '../../engines/visual/page/theme.css';
import './console.css';
import './tools.css';
import { render } from 'preact';
import { takeTokenFromAddress } from './api.js';
import { restoreTheme, Shell } from './shell.js';

takeTokenFromAddress();
addEventListener('hashchange', takeTokenFromAddress);
restoreTheme();
render(<Shell />, document.getElementById('root') as HTMLElement);
