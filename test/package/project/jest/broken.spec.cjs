throw new Error('This file fails to load');
