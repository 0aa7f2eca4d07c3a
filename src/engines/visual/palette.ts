/** The colours of what is drawn without CSS. They match those of page/theme.css. */
export interface Palette {
  surface: string;
  text: string;
  muted: string;
  line: string;
  grid: string;
  series: string[];
}

export const LIGHT: Palette = {
  surface: '#ffffff',
  text: '#1b2030',
  muted: '#5d667b',
  line: '#c9ceda',
  grid: '#eceef3',
  series: [
    '#4263eb',
    '#f08c00',
    '#0ca678',
    '#d6336c',
    '#7950f2',
    '#1098ad',
    '#82a31a',
    '#e8590c',
    '#a5673f',
    '#868e96',
  ],
};

export const DARK: Palette = {
  surface: '#171a22',
  text: '#e6e9f0',
  muted: '#9aa3b7',
  line: '#3c4356',
  grid: '#252a36',
  series: [
    '#748ffc',
    '#ffb84d',
    '#38d9a9',
    '#f783ac',
    '#b197fc',
    '#3bc9db',
    '#b5d94c',
    '#ff8f5a',
    '#d2a07e',
    '#adb5bd',
  ],
};

/** Fonts of the same widths, since ECharts lays out a picture by those of Arial. */
export const FONT = 'Arimo, Arial, Helvetica, sans-serif';
