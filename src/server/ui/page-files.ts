const HTML = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>respite</title>
<link rel="icon" href="icon.svg">
<link rel="stylesheet" href="page.css">
<script type="module" src="page.js"></script>
<body><noscript>respite ui needs JavaScript.</noscript></body>
</html>
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#0f766e"/>
<path d="M9 7v10M15 7v10" stroke="#fff" stroke-width="3" stroke-linecap="round"/></svg>`;

/** The page is imported only here, so that a program which runs from the source need not be able to build it. */
export async function loadPageFiles(): Promise<Map<string, { type: string; text: string }>> {
  const { default: page } = await import('../../ui/main.tsx?page');
  return new Map([
    ['', { type: 'text/html', text: HTML }],
    ['icon.svg', { type: 'image/svg+xml', text: ICON }],
    ['page.css', { type: 'text/css', text: page.style }],
    ['page.js', { type: 'text/javascript', text: page.script }],
  ]);
}
