function rename(user, name) {
  user = { name };
  name = 'nobody';
}

function visit(user) {
  const name = 'Grace';
  console.log(`hello, ${user.name}`);
  rename(user, name);
  console.log(`name is ${name}`);
}

const guest = { name: 'Ada' };
visit(guest);
console.log(`bye, ${guest.name}`);
