import { testRecording } from '../../../test/support/recordings.ts';

testRecording('search', {
  excused: {
    'error/arguments/4': "FT.INFO's error for a missing index also has the older text, which redis-om tests for",
  },
});
testRecording('search.load');
const EXACT_COUNT = 'COUNT_DISTINCTISH is exact here, and Redis estimates 3 where there are 5 or 6';
testRecording('aggregate', {
  excused: { 'reduce/count_distinctish/1': EXACT_COUNT, 'reduce/count_distinctish/2': EXACT_COUNT },
});
testRecording('valkey-search');
