console.log('shallow');
