// The page that `respite ui` serves.
import { render } from 'preact';
import { App } from './app.tsx';
import { HttpBackend } from './http-backend.ts';

render(<App backend={new HttpBackend()} />, document.body);
