const a=new BroadcastChannel('x'),b=new BroadcastChannel('x');b.onmessage=()=>console.log('broadcast');a.postMessage(1);setTimeout(()=>console.log('timer'));
