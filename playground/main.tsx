// The playground's page: the interface of `respite ui` on a server in the page, with the lessons as its first screen.
import { render } from 'preact';
import { createServer } from '../src/index.ts';
import { StreamConnection } from '../src/remote/backend/connection.ts';
import { DirectBackend } from '../src/remote/backend/direct-backend.ts';
import { App, SCREENS, type Screen } from '../src/ui/app.tsx';
import { LessonsScreen } from './page/lessons-screen.tsx';
import { addSampleData } from './sample-data.ts';

const lessons: Screen = { id: 'lessons', title: 'Lessons', icon: 'book', View: LessonsScreen, standsAlone: true };

const server = await createServer();
await addSampleData(server);
const backend = new DirectBackend({
  name: 'respite playground',
  seeds: [`127.0.0.1:${server.port}`],
  dial: async () => new StreamConnection(server.connect()),
});
render(<App backend={backend} screens={[lessons, ...SCREENS]} />, document.body);
