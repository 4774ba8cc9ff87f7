history.pushState(1,'');onpopstate=()=>console.log('pop');history.back();setTimeout(()=>console.log('timer'))
